"""`python -m cardrank`."""

from cardrank.cli import run

if __name__ == "__main__":
    run()
