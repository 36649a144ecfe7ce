"""Times PageRank on virga and on GraphX, and compares the rank of every vertex."""
