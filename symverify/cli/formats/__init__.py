"""A report as text for people, and in the forms that CI systems read."""
