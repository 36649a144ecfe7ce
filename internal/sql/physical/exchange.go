package physical

import (
	"github.com/virga/virga/internal/block"
	"github.com/virga/virga/internal/function/expr"
	"github.com/virga/virga/internal/sql/plan"
)

// Send is the root of a fragment, which is the part of a plan that one vertex
// runs. It writes its input's rows to partitions: by HashBy, by RangeBy, or else all to the first.
type Send struct {
	Header
	Input      Node
	Partitions int
	HashBy     []expr.Expr
	// RangeBy are columns of the input. Bounds gives a sample of them, sorted, which is the same in every task.
	RangeBy []plan.SortKey
	Bounds  Node
	// Sample names the columns of which up to SampleRows rows go to SidePartition too.
	Sample     []expr.Column
	SampleRows int

	// Ordered keeps the order of the rows.
	Ordered bool
	// Kept writes them, in order, as a table for later jobs.
	Kept bool
	// Wanted, unless it is 0, is how many rows the reader takes from all tasks. An error in the data is then sent
	// after the rows that came before it, as the reader may stop short of it, and SidePartition gets a tally of the rows.
	Wanted int64
	// Varies says that another attempt may write other rows. Digest then has the positions of the columns that tell.
	Varies bool
	Digest []int
}

// Keeping returns a fragment that keeps the rows of a plan, or of a result's Send.
//
// Readers take a task's rows in chunks, so attempts must agree on their order too. So where there can be several, they are always compared.
func Keeping(root Node, isCompared bool) *Send {
	send := Send{Header: Header{Output: root.Head().Output, EstimatedRows: root.Head().EstimatedRows}, Input: root, Partitions: 1, Ordered: true}
	if result, ok := root.(*Send); ok {
		send = *result
	} else {
		for n := range All(root) {
			send.ID = max(send.ID, n.Head().ID+1)
		}
	}
	if send.Kept = true; isCompared && !send.Varies {
		send.Varies = true
		for i := range send.Output {
			send.Digest = append(send.Digest, i)
		}
	}
	return &send
}

// SidePartition is where a Send writes its sample or its tally.
const SidePartition = 1

// TallyUnit returns how many rows each byte of the tally stands for. So a planner, which sees only sizes, can count rows.
func (n *Send) TallyUnit() int64 { return n.Wanted/1024 + 1 }

// Receive reads what the tasks of another fragment sent.
type Receive struct {
	Header
	Fragment int // its number
	// From is all that there is to read. Tasks share its producers, unless Slices says what each one reads.
	From   Slice
	Slices []Slice
	// Serial reads on one thread, so that operators which ignore the order of morsels see that of the rows.
	Serial bool
}

// Slice is some of a fragment's output.
type Slice struct{ Producers, Partitions block.Range }

// Prefilter makes the runtime filters of a join in a later fragment, from all of its build side, and then runs Input.
type Prefilter struct {
	Header
	Join         int // its ID
	Keys         []JoinKey
	Build, Input Node
}

func (n *Receive) Inputs() []Node   { return nil }
func (n *Prefilter) Inputs() []Node { return []Node{n.Build, n.Input} }

func (n *Send) Inputs() []Node {
	if n.Bounds != nil {
		return []Node{n.Bounds, n.Input}
	}
	return []Node{n.Input}
}
