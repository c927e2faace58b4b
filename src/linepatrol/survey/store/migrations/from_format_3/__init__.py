"""Taking format 3's rows apart into observations and statements, as format 4 stores them."""
