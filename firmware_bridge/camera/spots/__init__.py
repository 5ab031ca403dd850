"""What lies in each watched place, over time."""
