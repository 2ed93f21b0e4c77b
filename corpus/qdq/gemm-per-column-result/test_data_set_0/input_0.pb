Ba_qJ	n_di
ûÈ