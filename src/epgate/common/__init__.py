"""What every layer shares: errors, words, text files, versions and the machine."""
