"""What a model may ask to have done."""
