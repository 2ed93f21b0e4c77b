"""`--tx`: runs a plan on other machines."""
