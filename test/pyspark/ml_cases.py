"""Stages and evaluators with their inputs. ml_cases.json has what Apache Spark makes of them; to record it again:

python test/pyspark/ml_cases.py sc://SPARK
"""

import json
import random
import sys
from pathlib import Path

from pyspark.ml import Estimator, Pipeline
from pyspark.ml import evaluation as E
from pyspark.ml import feature as T
from pyspark.ml.linalg import DenseMatrix, SparseVector, Vector, Vectors
from pyspark.sql import DataFrame, SparkSession

RECORDED = Path(__file__).with_suffix(".json")
INF, NAN = float("inf"), float("nan")
ATTRIBUTES = """labelsArray categorySizes std mean originalMin originalMax maxAbs median range surrogateDF vocabulary
    idf docFreq numDocs pc explainedVariance"""


def features(spark):
    rows = [
        (0, "b", 2, 0.5, True, Vectors.dense(1, 0, -2, 5), "Rain on  the\tPLAIN ", ["a", "b", "a", "The"]),
        (1, "a", None, NAN, False, Vectors.sparse(4, {3: 5}), "", []),
        (2, "b", 0, -1.0, None, Vectors.dense(4, 0, 1.5, 5), " été, 😀 x", ["a", "c", "a", "a"]),
        (3, None, 2, None, True, Vectors.sparse(4, {0: -3, 2: 8, 3: 5}), "   ", ["b", "a", "b", "été", "été"]),
        (4, "c", 7, 3.0, False, Vectors.dense(0.25, 0, 0, 5), "one", ["b", "a"]),
    ]
    return spark.createDataFrame(rows, ["id", "s", "n", "x", "flag", "v", "text", "words"])


def chain(*stages):
    return Pipeline(stages=list(stages))


def on(column):
    return {"inputCol": column, "outputCol": "out"}


def both(*columns):
    return {"inputCols": list(columns), "outputCols": [f"out{i}" for i in range(len(columns))]}


STAGES = {
    "assemble": lambda: T.VectorAssembler(inputCols=["id", "v", "flag", "x"], outputCol="out", handleInvalid="skip"),
    "assemble hinted": lambda: chain(
        T.VectorSizeHint(inputCol="v", size=4),
        T.VectorAssembler(inputCols=["n", "v", "x"], outputCol="out", handleInvalid="keep"),
    ),
    "encode and assemble": lambda: chain(
        T.StringIndexer(inputCol="s", outputCol="i", handleInvalid="keep"),
        T.OneHotEncoder(inputCols=["i", "id"], outputCols=["hot", "hotter"]),
        T.VectorAssembler(inputCols=["hot", "i", "hotter"], outputCol="all"),
        T.VectorSlicer(**on("all"), indices=[4, 0], names=["i"]),
    ),
    "index": lambda: T.StringIndexer(**both("s", "n"), handleInvalid="skip"),
    "index ascending": lambda: T.StringIndexer(**both("s", "x"), handleInvalid="keep", stringOrderType="frequencyAsc"),
    "index and back": lambda: chain(
        T.StringIndexer(inputCol="s", outputCol="i", handleInvalid="keep", stringOrderType="alphabetDesc"),
        T.IndexToString(**on("i")),
    ),
    "one hot": lambda: T.OneHotEncoder(**on("id"), dropLast=False, handleInvalid="keep"),
    "standard": lambda: T.StandardScaler(**on("v")),
    "standard centred": lambda: T.StandardScaler(**on("v"), withMean=True, withStd=False),
    "min max": lambda: T.MinMaxScaler(**on("v"), min=-1, max=1),
    "max abs": lambda: T.MaxAbsScaler(**on("v")),
    "robust": lambda: T.RobustScaler(**on("v"), withCentering=True, lower=0.1, relativeError=0),
    "normalize": lambda: T.Normalizer(**on("v"), p=3),
    "normalize greatest": lambda: T.Normalizer(**on("v"), p=INF),
    "multiply": lambda: T.ElementwiseProduct(**on("v"), scalingVec=Vectors.sparse(4, {0: 2, 3: -1})),
    "impute": lambda: T.Imputer(**both("n", "x")),
    "impute median": lambda: T.Imputer(**both("n", "x"), strategy="median", missingValue=0),
    "impute mode": lambda: T.Imputer(**both("n", "x"), strategy="mode"),
    "buckets": lambda: T.Bucketizer(**both("n", "x"), splitsArray=[[0, 2, 7], [-INF, 0, 0.5, INF]], handleInvalid="keep"),
    "buckets skipping": lambda: T.Bucketizer(**on("x"), splits=[-1, 0, 3], handleInvalid="skip"),
    "binarize": lambda: T.Binarizer(**both("x", "v"), thresholds=[0, 4.5]),
    "pca": lambda: T.PCA(**on("v"), k=2),
    "tokens": lambda: T.Tokenizer(**on("text")),
    "tokens at gaps": lambda: T.RegexTokenizer(**on("text"), minTokenLength=2, toLowercase=False),
    "tokens at nothing": lambda: T.RegexTokenizer(**on("text"), pattern=r"(?=[aeo])|\t", minTokenLength=0),
    "tokens that match": lambda: T.RegexTokenizer(**on("text"), pattern=r"\p{L}+", gaps=False),
    "stop words": lambda: T.StopWordsRemover(**on("words")),
    "grams": lambda: T.NGram(**on("words"), n=3),
    "hash": lambda: T.HashingTF(**on("words")),
    "hash numbers": lambda: chain(
        T.SQLTransformer(statement="SELECT id, array(n, 1) a, array(x) b, array(flag) c FROM __THIS__"),
        *(T.HashingTF(inputCol=c, outputCol=c * 2, numFeatures=1000, binary=True) for c in "abc"),
    ),
    "count": lambda: T.CountVectorizer(**on("words"), minDF=2, minTF=0.3),
    "count and weigh": lambda: chain(
        T.CountVectorizer(inputCol="words", outputCol="tf", maxDF=0.7, vocabSize=2), T.IDF(**on("tf"), minDocFreq=2)
    ),
}


def predictions(spark):
    r = random.Random(1)

    def row(i):
        label, p = r.randrange(3), [r.random() for _ in range(3)]
        p[label] += 0.4
        lists = [[float(x) for x in r.sample(range(8), r.randint(least, 5))] for least in (0, 1)]
        return (
            *(i, float(label), float(p.index(max(p))), r.choice([0.0, 0.5, 2.0]), min(label, 1), round(p[1], 2)),
            *(Vectors.dense([x / sum(p) for x in p]), *lists),
        )

    names = "id label prediction weight truth score probability guesses answers"
    return spark.createDataFrame([row(i) for i in range(200)], names.split()).coalesce(1)


def each(evaluator, metrics, **params):
    return {
        f"{evaluator.__name__} {name} {params}": lambda name=name: evaluator(metricName=name, **params)
        for name in metrics.split()
    }


LISTS = {"predictionCol": "guesses", "labelCol": "answers"}
EVALUATORS = {
    **each(E.RegressionEvaluator, "rmse mse r2 mae var", predictionCol="score", weightCol="weight"),
    **each(E.RegressionEvaluator, "r2", throughOrigin=True),
    **each(
        E.BinaryClassificationEvaluator,
        "areaUnderROC areaUnderPR",
        rawPredictionCol="score",
        labelCol="truth",
        weightCol="weight",
    ),
    **each(
        E.BinaryClassificationEvaluator,
        "areaUnderROC areaUnderPR",
        rawPredictionCol="probability",
        labelCol="truth",
        numBins=7,
    ),
    **each(
        E.MulticlassClassificationEvaluator,
        "f1 accuracy weightedPrecision weightedRecall weightedTruePositiveRate weightedFalsePositiveRate "
        "weightedFMeasure hammingLoss "
        "truePositiveRateByLabel falsePositiveRateByLabel precisionByLabel recallByLabel fMeasureByLabel logLoss",
        weightCol="weight",
        metricLabel=2.0,
        beta=2.0,
        eps=0.3,
    ),
    **each(
        E.MultilabelClassificationEvaluator,
        "subsetAccuracy accuracy hammingLoss precision recall f1Measure precisionByLabel recallByLabel f1MeasureByLabel "
        "microPrecision microRecall microF1Measure",
        metricLabel=3.0,
        **LISTS,
    ),
    **each(E.RankingEvaluator, "meanAveragePrecision meanAveragePrecisionAtK precisionAtK ndcgAtK recallAtK", k=3, **LISTS),
    **each(E.ClusteringEvaluator, "silhouette", featuresCol="probability", weightCol="weight"),
    **each(E.ClusteringEvaluator, "silhouette", featuresCol="probability", distanceMeasure="cosine"),
}


def plain(value):
    """Returns a value as JSON holds it, with ten digits for each number."""
    match value:
        case float():
            return f"{round(value, 12) + 0:.10g}"
        case SparseVector():
            return {"size": value.size, "indices": value.indices.tolist(), "values": plain(value.values.tolist())}
        case Vector() | DenseMatrix():
            return plain(value.toArray().tolist())
        case DataFrame():
            return plain(value.collect())
        case list() | tuple():
            return [plain(member) for member in value]
    return value


def fitted(stage, rows):
    return stage.fit(rows) if isinstance(stage, Estimator) else stage


def outcome(model, rows):
    """Returns the columns that a model adds, with their types and metadata, and what it has learned."""
    made = model.transform(rows).orderBy("id").drop(*rows.columns[1:])
    stages = getattr(model, "stages", [model])
    return {
        "columns": [[f.name, f.dataType.simpleString(), f.metadata] for f in made.schema.fields[1:]],
        "rows": plain(made),
        "learned": [plain(getattr(s, name)) for s in stages for name in ATTRIBUTES.split() if hasattr(type(s), name)],
    }


def record(spark):
    rows, scored = features(spark), predictions(spark)
    results = {name: outcome(fitted(make(), rows), rows) for name, make in STAGES.items()}
    results |= {name: plain(make().evaluate(scored)) for name, make in EVALUATORS.items()}
    lines = [f"{json.dumps(name)}: {json.dumps(result, ensure_ascii=False)}" for name, result in results.items()]
    RECORDED.write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    session = SparkSession.builder.remote(sys.argv[1]).getOrCreate()
    try:
        record(session)
    finally:
        session.stop()
