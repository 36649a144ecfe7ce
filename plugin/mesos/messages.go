package mesos

import "encoding/json"

// These are the parts of Mesos's v1 messages that virga uses, as JSON.

type id struct {
	Value string `json:"value"`
}

type typed struct {
	Type string `json:"type"`
}

// object is for the calls that are made in one place.
type object = map[string]any

type frameworkInfo struct {
	ID              *id      `json:"id,omitempty"`
	User            string   `json:"user"`
	Name            string   `json:"name"`
	Principal       string   `json:"principal,omitempty"`
	Roles           []string `json:"roles"`
	Capabilities    []typed  `json:"capabilities"`
	Checkpoint      bool     `json:"checkpoint"`
	FailoverTimeout float64  `json:"failover_timeout"`
}

type event struct {
	Type       string
	Subscribed struct {
		FrameworkID id      `json:"framework_id"`
		Heartbeat   float64 `json:"heartbeat_interval_seconds"`
	}
	Offers struct{ Offers []offer }
	Update struct{ Status status }
	Error  struct{ Message string }
}

type offer struct {
	ID        id
	AgentID   id `json:"agent_id"`
	Hostname  string
	Resources []resource
}

// resource keeps what says whose it is, since a task must name it as the offer did.
type resource struct {
	Name   string `json:"name"`
	Type   string `json:"type"`
	Scalar struct {
		Value float64 `json:"value"`
	} `json:"scalar"`
	Role           string          `json:"role,omitempty"`
	Reservation    json.RawMessage `json:"reservation,omitempty"`
	AllocationInfo json.RawMessage `json:"allocation_info,omitempty"`
}

type status struct {
	TaskID                 id  `json:"task_id"`
	AgentID                *id `json:"agent_id"`
	State, Message, Reason string
	UUID                   []byte
}

type taskInfo struct {
	Name      string      `json:"name"`
	TaskID    id          `json:"task_id"`
	AgentID   id          `json:"agent_id"`
	Resources []resource  `json:"resources"`
	Command   commandInfo `json:"command"`
}

type commandInfo struct {
	Shell       bool   `json:"shell"`
	Value       string `json:"value"`
	URIs        []uri  `json:"uris,omitempty"`
	Environment struct {
		Variables []variable `json:"variables"`
	} `json:"environment"`
}

type uri struct {
	Value      string `json:"value"`
	Executable bool   `json:"executable"`
	OutputFile string `json:"output_file"`
}

type variable struct {
	Name   string `json:"name"`
	Type   string `json:"type"`
	Value  string `json:"value,omitempty"`
	Secret object `json:"secret,omitempty"`
}

// hidden returns a variable that Mesos treats as a secret.
func hidden(name, value string) variable {
	return variable{Name: name, Type: "SECRET", Secret: object{"type": "VALUE", "value": object{"data": []byte(value)}}}
}
