"""Ensembles of decision trees, as converters from scikit-learn, XGBoost and LightGBM write them."""
