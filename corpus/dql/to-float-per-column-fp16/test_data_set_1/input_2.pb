
Ba_scaleJw