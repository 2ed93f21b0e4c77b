"""What rounding may excuse. It is all measured on the reference, so no build has a say in it."""
