"""`python -m andesite.benchmark` races Andesite against NVIDIA's libraries on a Hopper card."""
