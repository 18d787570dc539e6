"""Decision says what to do: rules first, a model second, and always as validated data. It has no effects."""
