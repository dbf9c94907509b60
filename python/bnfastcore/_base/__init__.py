"""What every layer uses: errors, checks of arguments, atomic files and progress."""
