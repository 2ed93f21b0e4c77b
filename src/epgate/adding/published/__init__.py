"""Published models as cases. They are downloaded by name, checked by hash, and added as a user's model is."""
