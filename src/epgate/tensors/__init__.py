"""The values that models take and give: their files, and how two of them are compared."""
