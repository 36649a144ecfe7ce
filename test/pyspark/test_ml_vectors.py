"""Vectors and matrices as the values of columns."""

import pytest
from pyspark.errors import AnalysisException, IllegalArgumentException
from pyspark.ml.functions import array_to_vector, vector_to_array
from pyspark.ml.linalg import Matrices, Vectors, VectorUDT
from pyspark.sql import functions as F
from pyspark.sql.types import LongType, UserDefinedType

ROWS = [
    (0, Vectors.dense(1.0, 0.5, -2e10), Matrices.dense(2, 2, [1, 20, 3, 4])),
    (1, Vectors.sparse(3, {1: 7.0}), Matrices.sparse(2, 2, [0, 1, 1], [1], [5.0])),
    (2, Vectors.sparse(3, {}), None),
    (3, None, None),
]


@pytest.fixture
def df(spark):
    return spark.createDataFrame(ROWS, ["id", "v", "m"])


def exactly(rows):
    """Tells the dense form from the sparse one, as == does not."""
    return [repr(tuple(row)) for row in rows]


def test_values_and_schemas_come_back(df):
    assert exactly(df.collect()) == exactly(ROWS)
    assert df.toPandas()["v"][1] == ROWS[1][1]
    assert df.dtypes == [("id", "bigint"), ("v", "vector"), ("m", "matrix")]


def test_text(df):
    assert [tuple(r) for r in df.select(df.v.cast("string"), df.m.cast("string")).collect()] == [
        ("[1.0,0.5,-2.0E10]", "1.0   3.0  \n20.0  4.0  "),
        ("(3,[1],[7.0])", "2 x 2 CSCMatrix\n(1,0) 5.0"),
        ("(3,[],[])", None),
        (None, None),
    ]
    assert "|[(3,[1],[7.0])]" in df.select(F.array("v"))._show_string(truncate=False)


def test_operators_keep_the_type(df):
    both = df.union(df).unionByName(df.select("m", "v", "id")).select("v").distinct()
    picked = both.select(F.coalesce("v", F.when(F.lit(True), F.col("v"))).alias("v")).cache()
    assert picked.schema["v"].dataType == VectorUDT()
    assert sorted(exactly(picked.collect())) == sorted(exactly(row[1:2] for row in ROWS))


def test_parquet_and_tables(spark, df, tmp_path):
    nested = df.withColumn("all", F.array("v"))
    nested.write.parquet(str(tmp_path / "out"))
    nested.write.saveAsTable("with_vectors")
    for read in spark.read.parquet(str(tmp_path / "out")), spark.table("with_vectors"):
        assert read.dtypes == nested.dtypes
        assert exactly(read.orderBy("id").collect()) == exactly(nested.collect())
    spark.sql("DROP TABLE with_vectors")


def test_functions(spark, df):
    doubled = F.udf(lambda v: None if v is None else Vectors.dense(2 * v.toArray()), VectorUDT())
    assert [r[0] for r in df.select(doubled("v")).collect()][1::2] == [Vectors.dense(0, 14, 0), None]
    arrays = df.where("id < 3").select(vector_to_array("v").alias("a"))
    assert [r[0] for r in arrays.select(array_to_vector("a")).collect()] == [row[1] for row in ROWS[:3]]
    assert df.select(F.unwrap_udt("v")).collect()[1][0].asDict() == {"type": 0, "size": 3, "indices": [1], "values": [7.0]}
    with pytest.raises(IllegalArgumentException, match="given NULL"):
        df.select(vector_to_array("v")).collect()
    with pytest.raises(IllegalArgumentException, match="element 1 is NULL"):
        spark.sql("SELECT array(1, NULL) a").select(array_to_vector("a")).collect()


class Counter(UserDefinedType):
    @classmethod
    def sqlType(cls):
        return LongType()

    @classmethod
    def module(cls):
        return __name__


def test_other_types_are_refused_by_name(df):
    with pytest.raises(AnalysisException, match="Counter is not supported"):
        df.select(df.id.cast(Counter())).collect()
