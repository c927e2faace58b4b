"""What a person sees and decides while reviewing a survey."""
