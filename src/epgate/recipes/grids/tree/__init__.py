"""Tree ensembles with enough trees and rows to be split over threads."""
