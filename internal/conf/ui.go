package conf

// The web UI, and what it keeps.
var (
	UIEnabled     = Declare("spark.ui.enabled", true, Bool)
	UIHost        = Declare("virga.ui.host", "127.0.0.1", Text)
	UIPort        = Declare("spark.ui.port", 4040, Int(0, 65535))
	UIToken       = Declare("virga.ui.token", "", Text)
	UITokenFile   = Declare("virga.ui.token.file", "", Text)
	UICertificate = Declare("virga.ui.certificate", "", Text)
	UIKey         = Declare("virga.ui.key", "", Text)
	UIMayCancel   = Declare("spark.ui.killEnabled", true, Bool)

	RetainedJobs         = Declare("spark.ui.retainedJobs", 1000, Int(1, 1<<30))
	RetainedStages       = Declare("spark.ui.retainedStages", 1000, Int(1, 1<<30))
	RetainedTasks        = Declare("spark.ui.retainedTasks", 100_000, Int(0, 1<<30))
	RetainedWorkers      = Declare("spark.ui.retainedDeadExecutors", 1000, Int(0, 1<<30))
	RetainedApplications = Declare("spark.history.retainedApplications", 10, Int(1, 1<<30))
)

// UIAddress is the key under which an application's manager finds the URL of its UI.
const UIAddress = "spark.driver.appUIAddress"

// Structured logs. An application writes them if either key is set.
var (
	LogFormat = Declare("virga.log.format", "text", Choice("text", "json"))
	LogLevel  = Declare("spark.log.level", "INFO", Choice("ALL", "TRACE", "DEBUG", "INFO", "WARN", "ERROR", "FATAL", "OFF"))
)
