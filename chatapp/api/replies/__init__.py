"""An answer in each protocol's words. Nothing here reads or writes."""
