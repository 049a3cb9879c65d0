"""The checks of `doctor`. Each looks, hands what it saw to the core, and changes nothing."""
