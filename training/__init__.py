"""Makes the camera's two networks from rendered cards. Run `python -m training --help`."""
