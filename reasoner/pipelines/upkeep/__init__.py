"""What follows the saving of a model or a rule set: choosing the default, and fitting fusions again."""
