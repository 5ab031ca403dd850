"""A picture in, cards out. The model files are kept here too."""
