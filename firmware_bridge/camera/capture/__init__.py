"""Sources and files in, frames out."""
