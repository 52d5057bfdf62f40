"""Text of any dialect: plain lines, CSV and its kin, and JSON."""
