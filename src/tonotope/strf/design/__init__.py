"""From a user's arrays to products with the lagged design matrix."""
