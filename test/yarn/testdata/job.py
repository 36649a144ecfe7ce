"""Runs a Python function on the workers, and then fails."""

import sys

from pyspark.sql import SparkSession
from pyspark.sql import functions as F

spark = SparkSession.builder.getOrCreate()
double = F.udf(lambda n: 2 * n, "long")
print(spark.range(100).select(F.sum(double("id"))).first()[0])
sys.exit(3)
