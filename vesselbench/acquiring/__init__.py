"""Getting a database into the data folder: downloading, unpacking and checking it."""
