package server

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	"github.com/virga/virga/internal/data/sqlerr"
	"github.com/virga/virga/internal/render"
)

// maxMessageLength keeps an error within the 8 KiB that clients allow for a call's trailers, where it stands twice:
// in base 64, and with up to three characters for a byte.
const maxMessageLength = 1600

// statusOf gives an error the class, condition and SQLSTATE by which a client raises its own exception.
func statusOf(ctx context.Context, err error) error {
	if _, isStatus := status.FromError(err); isStatus {
		return err
	}
	if errors.Is(err, context.Canceled) {
		return status.FromContextError(err).Err()
	}
	var condition sqlerr.Condition
	if e, ok := errors.AsType[*sqlerr.Error](err); ok {
		condition = e.Condition
	}
	message := strings.TrimSpace(strings.TrimPrefix(strings.ToValidUTF8(render.Error(err), "\uFFFD"), "Error: "))
	if len(message) > maxMessageLength {
		message = message[:maxMessageLength/2] + "\n...\n" + message[len(message)-maxMessageLength/2:]
	}
	class := classOf(condition, message)
	classes, _ := json.Marshal([]string{class}) // Strings always encode.
	info := &errdetails.ErrorInfo{Reason: class, Domain: "org.apache.spark", Metadata: map[string]string{"classes": string(classes)}}
	if condition.Name != "" && !isScala(ctx) {
		info.Metadata["errorClass"], info.Metadata["sqlState"] = condition.Name, condition.SQLState
	}
	detailed, detailErr := status.New(codes.Internal, strings.ToValidUTF8(message, "\uFFFD")).WithDetails(info)
	if detailErr != nil {
		return errors.Join(err, detailErr)
	}
	return detailed.Err()
}

// isScala tells the Scala and Java client. Given a condition, it words the message itself, and fails for want of Spark's parameters.
func isScala(ctx context.Context) bool {
	return slices.ContainsFunc(metadata.ValueFromIncomingContext(ctx, "user-agent"), func(agent string) bool { return strings.Contains(agent, "grpc-java") })
}

// classes lists Spark's exceptions with the starts of the conditions and SQLSTATEs that raise them. The first that fits counts.
var classes = []struct{ name, starts string }{
	{"org.apache.spark.sql.streaming.StreamingQueryException", "STREAM_FAILED"},
	{"org.apache.spark.api.python.PythonException", "PYTHON_EXCEPTION"},
	{"org.apache.spark.sql.catalyst.parser.ParseException", "PARSE_ UNCLOSED_ TRAILING_COMMA INVALID_SQL_SYNTAX INVALID_TYPED_LITERAL INVALID_NUMERIC_LITERAL UNSUPPORTED_DATATYPE UNSUPPORTED_TYPED_LITERAL"},
	{"org.apache.spark.SparkNoSuchElementException", "SQL_CONF_NOT_FOUND"},
	{"org.apache.spark.sql.connect.common.InvalidPlanInput", "CONNECT_INVALID_PLAN"},
	{"java.lang.ArrayIndexOutOfBoundsException", "INVALID_ARRAY_INDEX"},
	{"org.apache.spark.SparkRuntimeException", "INVALID_INDEX_OF_ZERO EXCEED_LIMIT_LENGTH CONFLICTING_PARTITION RECURSION_ P0 2200E 23 21000 22032 2202"},
	{"java.lang.NumberFormatException", "22018"},
	{"java.time.DateTimeException", "22007 DATETIME_FIELD_"},
	{"java.lang.ArithmeticException", "22003 22008 22012 22015"},
	{"org.apache.spark.sql.AnalysisException", "42 0A 21S 2B 46 54 KD000 KD005"},
	{"java.lang.IllegalArgumentException", "22"},
}

func classOf(c sqlerr.Condition, message string) string {
	switch {
	case c.Name == "CAST_INVALID_INPUT" && (strings.Contains(message, `cast to "DATE`) || strings.Contains(message, `cast to "TIMESTAMP`)):
		return "java.time.DateTimeException"
	case c.Name == "INVALID_CONF_VALUE", strings.HasPrefix(c.Name, "ML_"):
		return "java.lang.IllegalArgumentException"
	}
	for _, class := range classes {
		for start := range strings.FieldsSeq(class.starts) {
			if strings.HasPrefix(c.Name, start) || strings.HasPrefix(c.SQLState, start) {
				return class.name
			}
		}
	}
	return "org.apache.spark.SparkException"
}
