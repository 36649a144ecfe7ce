import org.apache.spark.{SparkConf, SparkContext}
import org.apache.spark.graphx.{GraphLoader, GraphXUtils}

/** The work of main.go on GraphX. The arguments are the master, and then those of main.go. */
object Bench {
  def main(args: Array[String]): Unit = {
    val Array(master, runs, iterations, path, answer) = args
    val conf = new SparkConf().setMaster(master).setAppName("bench")
      .set("spark.driver.host", "127.0.0.1").set("spark.ui.enabled", "false").set("spark.log.level", "ERROR")
      .set("spark.serializer", "org.apache.spark.serializer.KryoSerializer")
    GraphXUtils.registerKryoClasses(conf)
    val spark = new SparkContext(conf)
    for (run <- 0 to runs.toInt) {
      val began = System.nanoTime()
      // One partition for each core mirrors the fewest vertices.
      val graph = GraphLoader.edgeListFile(spark, path, numEdgePartitions = spark.defaultParallelism).cache()
      graph.vertices.count()
      val loaded = System.nanoTime()
      val ranks = graph.staticPageRank(iterations.toInt).vertices
      ranks.count()
      // The first run warms the JVM.
      if (run > 0) println(s"${(loaded - began) / 1e9} ${(System.nanoTime() - loaded) / 1e9}")
      if (run == runs.toInt) ranks.map { case (id, rank) => s"$id $rank" }.saveAsTextFile(answer)
      spark.getPersistentRDDs.values.foreach(_.unpersist(blocking = true))
    }
    spark.stop()
  }
}
