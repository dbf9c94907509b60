"""What every layer uses: errors, checks of arguments, atomic files and progress."""

from bnfastcore._base.memory import spare_address_space

spare_address_space()
