package gofunc

import (
	"cmp"
	"reflect"
	"time"

	"github.com/virga/virga/internal/data/gotype"
	"github.com/virga/virga/internal/data/types"
	"github.com/virga/virga/internal/data/vector"
	"github.com/virga/virga/internal/function"
	"github.com/virga/virga/internal/ship"
)

// State is what a function keeps for a key from one batch to the next. Package virga has its twin, with the documentation.
type State[S any] struct {
	Value          *S
	Timeout        time.Time
	HasTimedOut    bool
	Now, Watermark time.Time
}

// Updater is the code of a Stateful.
type Updater interface {
	types() (key, state, result reflect.Type)
	open() (*update, error)
}

// update is a function's variables, and the call that uses them.
type update struct {
	key, value, state reflect.Value // the last is a pointer
	// add appends the value to those of the key, and call returns a slice of results and the new timeout.
	add  func()
	call func(given State[struct{}]) (results reflect.Value, timeout time.Time)
}

// Update is an Updater. The function's last parameter points to a type that has the fields of State[S].
type Update[K, V, S, R any, P ~struct {
	Value          *S
	Timeout        time.Time
	HasTimedOut    bool
	Now, Watermark time.Time
}] struct {
	F ship.Func[func(K, []V, *P) []R]
}

func (Update[K, V, S, R, P]) types() (key, state, result reflect.Type) {
	return reflect.TypeFor[K](), reflect.TypeFor[S](), reflect.TypeFor[R]()
}

func (c Update[K, V, S, R, P]) open() (*update, error) {
	f, err := c.F.Open(nil)
	key, value, state := new(K), new(V), new(*S)
	var values []V
	return &update{
		key: reflect.ValueOf(key).Elem(), value: reflect.ValueOf(value).Elem(), state: reflect.ValueOf(state).Elem(),
		add: func() { values = append(values, *value) },
		call: func(given State[struct{}]) (reflect.Value, time.Time) {
			own := P(State[S]{Value: *state, Timeout: given.Timeout, HasTimedOut: given.HasTimedOut, Now: given.Now, Watermark: given.Watermark})
			results := f(*key, values, &own)
			values, *state = nil, State[S](own).Value
			return reflect.ValueOf(results), State[S](own).Timeout
		},
	}, err
}

// Stateful implements function.Stateful with a Go function.
type Stateful struct {
	Name           string
	Code           Updater
	Clock          function.Clock
	Now, Watermark int64
}

// DecodeStateful reads the function that a plan carries.
func DecodeStateful(encoded []byte) (Stateful, error) { return decode[Stateful](encoded) }

func (s Stateful) String() string { return s.Name }

// Timeouts implements function.Stateful.
func (s Stateful) Timeouts() function.Clock { return s.Clock }

// At implements function.Stateful.
func (s Stateful) At(now, watermark int64) function.Transformer {
	s.Now, s.Watermark = now, watermark
	return s
}

// Columns returns those of its rows. A state is wrapped in a struct, which is never NULL.
func (s Stateful) Columns() ([]types.Field, error) {
	k, v, r := s.Code.types()
	key, keyErr := gotype.Of(k)
	state, stateErr := gotype.Of(v)
	result, err := gotype.Of(r)
	field := func(name string, t types.Type) types.Field { return types.Field{Name: name, Type: t, Nullable: true} }
	return []types.Field{field("key", key), field("state", types.Struct(field("value", state))), field("timeout", types.Long), field("result", result)},
		cmp.Or(keyErr, stateErr, err)
}

// Start implements function.Transformer.
func (s Stateful) Start(site function.TransformSite) (function.Transformation, error) {
	u, err := s.Code.open()
	if err != nil {
		return nil, err
	}
	key, state, result := s.Code.types()
	x := &updating{Stateful: s, update: u, out: vector.NewBatch(nil, types.Of(site.Out)), row: vector.NewBatch(nil, types.Of(site.Out))}
	x.Now = cmp.Or(s.Now, site.Env.Now)
	x.writeKey, x.writeState, x.writeResult = gotype.NewWriter(key), gotype.NewWriter(state), gotype.NewWriter(result)
	var keyErr, stateErr error
	x.readKey, keyErr = gotype.NewReader(key, site.In[0].Type, "the key of "+s.Name)
	x.readState, stateErr = gotype.NewReader(state, site.In[2].Type.Fields[0].Type, "the state of "+s.Name)
	x.readValue, err = gotype.NewRowReader(u.value.Type(), site.In[1].Type.Fields)
	return x, cmp.Or(keyErr, stateErr, err)
}

// updating is one thread's calls.
type updating struct {
	Stateful
	*update
	readKey, readState                gotype.Reader
	readValue                         gotype.RowReader
	writeKey, writeState, writeResult gotype.Writer
	flattener                         vector.Flattener
	out, row                          *vector.Batch

	// These are of the key in hand.
	hasValues bool
	timeout   time.Time
}

func (x *updating) Add(batch *vector.Batch, _ func(*vector.Batch) error) error {
	columns := x.flattener.Flatten(batch.Columns)
	keys, values, states, timeouts := columns[0], columns[1], columns[2], columns[3]
	x.key.SetZero()
	err := x.readKey(keys, 0, x.key)
	for row := 0; row < batch.Rows && err == nil; row++ {
		if values.IsNull(row) {
			x.state.Set(reflect.New(x.state.Type().Elem()))
			if err = x.readState(states.Children[0], row, x.state.Elem()); !timeouts.IsNull(row) {
				x.timeout = time.UnixMicro(vector.Values[int64](timeouts)[row]).UTC()
			}
			continue
		}
		x.value.SetZero()
		x.hasValues, err = true, x.readValue(values.Children, row, x.value)
		x.add()
	}
	return err
}

func (x *updating) EndGroup(emit func(*vector.Batch) error) (err error) {
	defer Call{Name: x.Name}.catch(&err)
	defer func() { x.state.SetZero(); x.hasValues, x.timeout = false, time.Time{} }()
	given := State[struct{}]{Timeout: x.timeout, HasTimedOut: !x.hasValues, Now: time.UnixMicro(x.Now).UTC(), Watermark: time.UnixMicro(x.Watermark).UTC()}
	clock := given.Now
	if x.Clock == function.EventTime {
		clock = given.Watermark
	}
	x.out.Reset(0)
	// A state that has neither values nor timed out has only come along with a key of the same hash.
	if x.hasValues || !x.timeout.IsZero() && x.timeout.Before(clock) {
		if given.HasTimedOut {
			given.Timeout = time.Time{}
		}
		var results reflect.Value
		results, x.timeout = x.call(given)
		for i := 0; i < results.Len() && err == nil; i++ {
			err = x.addRow(3, func(v *vector.Vector) error { return x.writeResult(v, 0, results.Index(i)) }, emit)
		}
	}
	if err == nil {
		err = x.keepState(emit)
	}
	if err != nil || x.out.Rows == 0 {
		return err
	}
	return emit(x.out)
}

func (x *updating) keepState(emit func(*vector.Batch) error) error {
	switch {
	case x.state.IsNil():
		return nil
	case !x.timeout.IsZero() && x.Clock == function.NoClock:
		return failed.New("%s has set a timeout, but was given no clock for timeouts.", x.Name)
	}
	return x.addRow(1, func(v *vector.Vector) error {
		if !x.timeout.IsZero() {
			x.row.Columns[2].Reset(1)
			vector.Values[int64](x.row.Columns[2])[0] = x.timeout.UnixMicro()
		}
		x.row.Columns[0].Reset(1)
		return cmp.Or(x.writeKey(x.row.Columns[0], 0, x.key), x.writeState(v.Children[0], 0, x.state.Elem()))
	}, emit)
}

// addRow adds a row that is NULL but for the column that write fills.
func (x *updating) addRow(column int, write func(*vector.Vector) error, emit func(*vector.Batch) error) error {
	if x.out.Rows == vector.BatchSize {
		if err := emit(x.out); err != nil {
			return err
		}
		x.out.Reset(0)
	}
	x.row.Reset(1)
	for i, v := range x.row.Columns {
		if i != column {
			v.Set(0, nil)
		}
	}
	err := write(x.row.Columns[column])
	x.out.Append(x.row)
	return err
}

func (*updating) Close() {}
