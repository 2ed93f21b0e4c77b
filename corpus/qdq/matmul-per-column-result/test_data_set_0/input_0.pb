Ba_qJ	§
P%M §!x