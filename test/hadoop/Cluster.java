import java.io.BufferedReader;
import java.io.File;
import java.io.InputStreamReader;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.ha.HAServiceProtocol.RequestSource;
import org.apache.hadoop.ha.HAServiceProtocol.StateChangeRequestInfo;
import org.apache.hadoop.hdfs.MiniDFSCluster;
import org.apache.hadoop.yarn.api.protocolrecords.MoveApplicationAcrossQueuesRequest;
import org.apache.hadoop.yarn.api.records.ApplicationReport;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.nodemanager.NodeManager;
import org.apache.hadoop.yarn.server.resourcemanager.ResourceManager;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMApp;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNodeDecommissioningEvent;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNodeEvent;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNodeEventType;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerAppReport;

/**
 * Runs a name node and a data node on loopback until it is killed. Its arguments are a folder and a port.
 *
 * <p>With the word yarn after those, it also runs a ResourceManager and two NodeManagers, whose settings are on the
 * class path. It then answers each command on its standard input with a line, and ends with that input.
 */
public class Cluster {
  static String folder;
  static ResourceManager manager;

  public static void main(String[] args) throws Exception {
    folder = args[0];
    boolean hasYarn = args.length > 2;
    Configuration conf = new Configuration();
    conf.set("dfs.ls.limit", "100"); // Small folders then have several pages.
    if (!hasYarn) {
      conf.set("dfs.blocksize", "1m"); // And small files several blocks.
    }
    MiniDFSCluster hdfs = new MiniDFSCluster.Builder(conf, new File(folder)).nameNodePort(Integer.parseInt(args[1])).build();
    hdfs.waitActive();
    if (!hasYarn) {
      Thread.currentThread().join();
    }
    hdfs.getFileSystem().setPermission(new Path("/"), new FsPermission((short) 0777));
    try {
      activate("one");
      startNode(1);
      startNode(2);
      BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
      for (String line; (line = input.readLine()) != null; ) {
        System.out.println(obey(line.split(" ")).replace('\n', ' '));
      }
    } catch (Throwable failure) {
      failure.printStackTrace();
    }
    ProcessHandle.current().descendants().forEach(ProcessHandle::destroyForcibly);
    Runtime.getRuntime().halt(0);
  }

  static void activate(String id) throws Exception {
    Configuration own = new YarnConfiguration();
    own.set(YarnConfiguration.RM_HA_ID, id);
    manager = new ResourceManager() {
      @Override
      protected void startWepApp() {} // Its pages are slow to start, and need more jars.
    };
    manager.init(own);
    manager.start();
    manager.getRMContext().getRMAdminService().transitionToActive(new StateChangeRequestInfo(RequestSource.REQUEST_BY_USER));
  }

  static void startNode(int number) {
    Configuration own = new YarnConfiguration();
    own.set(YarnConfiguration.NM_LOCAL_DIRS, folder + "/local-" + number);
    own.set(YarnConfiguration.NM_LOG_DIRS, folder + "/logs-" + number);
    NodeManager node = new NodeManager();
    node.init(own);
    node.disableWebServer();
    node.start();
  }

  /** The second word of a command about an application is its tag. */
  static String obey(String[] words) throws Exception {
    var context = manager.getRMContext();
    switch (words[0]) {
      case "nodes":
        return "" + manager.getResourceScheduler().getNumClusterNodes();
      case "failover":
        context.getRMAdminService().transitionToStandby(new StateChangeRequestInfo(RequestSource.REQUEST_BY_USER));
        activate("two");
        return "";
      case "roll":
        var roll = context.getAMRMTokenSecretManager().getClass().getDeclaredMethod("rollMasterKey");
        roll.setAccessible(true);
        roll.invoke(context.getAMRMTokenSecretManager());
        return "";
      case "retire-key":
        context.getAMRMTokenSecretManager().activateNextMasterKey();
        return "";
      case "decommission":
        context.getDispatcher().getEventHandler().handle(new RMNodeDecommissioningEvent(NodeId.fromString(words[1]), 600));
        return "";
      case "recommission":
        context.getDispatcher().getEventHandler().handle(new RMNodeEvent(NodeId.fromString(words[1]), RMNodeEventType.RECOMMISSION));
        return "";
    }
    RMApp app = context.getRMApps().values().stream().filter(a -> a.getApplicationTags().contains(words[1])).findAny().orElse(null);
    if (app == null) {
      return "";
    }
    switch (words[0]) {
      case "id":
        return app.getApplicationId().toString();
      case "report":
        ApplicationReport r = app.createAndGetApplicationReport(app.getUser(), true);
        return String.format("%s/%s user=%s queue=%s url=%s %s",
            r.getYarnApplicationState(), r.getFinalApplicationStatus(), r.getUser(), r.getQueue(), r.getOriginalTrackingUrl(), r.getDiagnostics());
      case "has-new-token":
        return "" + (app.getCurrentAppAttempt().getAMRMToken().decodeIdentifier().getKeyId()
            == context.getAMRMTokenSecretManager().getNextMasterKeyData().getMasterKey().getKeyId());
      case "move":
        manager.getClientRMService().moveApplicationAcrossQueues(MoveApplicationAcrossQueuesRequest.newInstance(app.getApplicationId(), words[2]));
        return "";
      case "containers":
        return containers(app);
    }
    throw new IllegalArgumentException(words[0]);
  }

  static String containers(RMApp app) {
    var attempt = app.getCurrentAppAttempt();
    SchedulerAppReport report = attempt == null ? null : manager.getResourceScheduler().getSchedulerAppInfo(attempt.getAppAttemptId());
    List<String> all = new ArrayList<>();
    for (RMContainer c : report == null ? List.<RMContainer>of() : report.getLiveContainers()) {
      var size = c.getAllocatedResource();
      all.add(String.format("%s,%s,%s,%dm", c.getContainerId(), c.isAMContainer() ? "master" : "worker", c.getNodeId(), size.getMemorySize()));
    }
    return String.join(" ", all);
  }
}
