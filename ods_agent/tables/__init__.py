"""Tables as data: found in any outline, given types, and queried with SQL."""
