package mesos

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/virga/virga/cluster"
)

// The methods in this file do no I/O, and their callers hold the manager's lock. They return the calls to be made.

// task is one worker, from its request to its end.
type task struct {
	info  taskInfo
	needs amounts
	ended chan error

	host       string
	isUnwanted bool
	// These say what the present leader has been told, or has told.
	isAsked, isKilled, isKnown bool
}

func (t *task) isLaunched() bool { return t.info.AgentID != id{} }

func (t *task) reference() object {
	return object{"task_id": t.info.TaskID, "agent_id": t.info.AgentID}
}

func (m *manager) end(t *task, cause error) {
	if i := slices.Index(m.tasks, t); i >= 0 {
		m.tasks = slices.Delete(m.tasks, i, i+1)
		t.ended <- cause
	}
}

func (m *manager) abandon(cause error) {
	for m.err = cause; len(m.tasks) > 0; {
		m.end(m.tasks[0], cause)
	}
}

// restate is for a new subscription, before which anything may have happened.
func (m *manager) restate() []call {
	for _, t := range m.tasks {
		t.isKnown = false
	}
	m.isSuppressed = false
	return m.repeat()
}

// repeat asks after the tasks of which there is no word, and has pending kill, and ask for offers, again.
func (m *manager) repeat() []call {
	var unknown []object
	for _, t := range m.tasks {
		if t.isAsked, t.isKilled = false, false; t.isLaunched() && !t.isKnown {
			unknown = append(unknown, t.reference())
		}
	}
	if unknown == nil {
		return nil
	}
	return []call{{"RECONCILE", object{"tasks": unknown}}}
}

// pending kills what is unwanted, and takes offers only while a task waits, so that they go to other frameworks.
func (m *manager) pending() (calls []call) {
	var isWaiting, isNew bool
	for _, t := range m.tasks {
		if !t.isLaunched() {
			isWaiting, isNew, t.isAsked = true, isNew || !t.isAsked, true
		} else if t.isUnwanted && !t.isKilled {
			calls, t.isKilled = append(calls, call{"KILL", t.reference()}), true
		}
	}
	if isNew {
		calls = append(calls, call{kind: "REVIVE"})
	} else if !isWaiting && !m.isSuppressed {
		calls = append(calls, call{kind: "SUPPRESS"})
	}
	m.isSuppressed = !isWaiting
	return calls
}

// hear passes over the other events: each offer is answered at once, and a lost agent's tasks get updates.
func (m *manager) hear(e event) []call {
	switch e.Type {
	case "OFFERS":
		return m.place(e.Offers.Offers)
	case "UPDATE":
		return m.note(e.Update.Status)
	}
	return nil
}

// place deals the waiting tasks to the offers in turn.
func (m *manager) place(offers []offer) (calls []call) {
	launches, turn := make([][]taskInfo, len(offers)), 0
	for _, t := range m.tasks {
		for tried := 0; !t.isLaunched() && tried < len(offers); tried, turn = tried+1, (turn+1)%len(offers) {
			if o := offers[turn]; t.needs.fitIn(sum(o.Resources)) > 0 {
				t.info.AgentID, t.info.Resources, t.host = o.AgentID, take(o.Resources, t.needs), o.Hostname
				launches[turn] = append(launches[turn], t.info)
			}
		}
	}
	var unused []id
	for i, o := range offers {
		if launches[i] == nil {
			unused = append(unused, o.ID)
			continue
		}
		launch := object{"type": "LAUNCH", "launch": object{"task_infos": launches[i]}}
		calls = append(calls, call{"ACCEPT", object{"offer_ids": []id{o.ID}, "operations": []object{launch}}})
	}
	if unused != nil {
		calls = append(calls, call{"DECLINE", object{"offer_ids": unused}})
	}
	return calls
}

var liveStates = []string{"TASK_STAGING", "TASK_STARTING", "TASK_RUNNING", "TASK_KILLING"}

func (m *manager) note(s status) (calls []call) {
	if len(s.UUID) > 0 {
		calls = append(calls, call{"ACKNOWLEDGE", object{"agent_id": s.AgentID, "task_id": s.TaskID, "uuid": s.UUID}})
	}
	i := slices.IndexFunc(m.tasks, func(t *task) bool { return t.info.TaskID == s.TaskID })
	switch isLive := slices.Contains(liveStates, s.State); {
	case i < 0 && isLive: // It was given up for lost, and its agent is back.
		calls = append(calls, call{"KILL", object{"task_id": s.TaskID}})
	case isLive:
		m.tasks[i].isKnown = true
	case i >= 0:
		m.end(m.tasks[i], explain(s, m.tasks[i].host))
	}
	return calls
}

func explain(s status, host string) error {
	err := fmt.Errorf("on %s, Mesos reports %s: %s", host, s.State, cmp.Or(s.Message, s.Reason, "it gives no cause"))
	switch {
	case s.Reason == "REASON_CONTAINER_LIMITATION_MEMORY":
		return fmt.Errorf("%w, %w", cluster.ErrOutOfMemory, err)
	case strings.HasSuffix(s.Message, "status 127"): // The shell has found no such command.
		return fmt.Errorf("%w. The agents need virga on their PATH, or set %s or %s", err, home.Name, binaryURI.Name)
	}
	return err
}
