package ship

import (
	"errors"
	"fmt"
	"reflect"
	"runtime"
	"sync"
	"unsafe"
	"weak"

	"github.com/virga/virga/internal/codec"
)

// binding is a snapshot of Bind's arguments, or the reason why there is none.
type binding struct {
	encoded   []byte
	needsHost bool
	err       error
}

// bindings has one for each live result of Bind, by a weak pointer to its record.
var bindings sync.Map

// Bind returns a function that behaves as build(arg) does, and that NewFunc accepts. It takes
// a snapshot of arg, which may hold other functions. NewFunc reports what cannot be carried.
func Bind[A, F any](arg A, build func(A) F) F { return bind[F](arg, build) }

// BindMethod is Bind for generic code, in which any build function would capture its type arguments.
func BindMethod[F any](receiver interface{ Func() F }) F {
	return bind[F](recorder(method[F]{receiver}), recordFrom)
}

// recorder hides the type of the function that it makes, so that one build function serves all types.
type recorder interface{ record() unsafe.Pointer }

func recordFrom(r recorder) unsafe.Pointer { return r.record() }

type method[F any] struct{ Receiver interface{ Func() F } }

func (m method[F]) record() unsafe.Pointer { return recordOf(m.Receiver.Func()) }

// bind takes a build function that returns an F, or the record of one.
func bind[F, A, R any](arg A, build func(A) R) F {
	t := reflect.TypeFor[F]()
	if t.Kind() != reflect.Func {
		panic(fmt.Sprintf("Bind: build must return a function, not %v", t))
	}
	b := new(binding)
	if err := b.encode(reflect.ValueOf(&arg), reflect.ValueOf(&build)); err != nil {
		b.err = fmt.Errorf("%s: Bind: %w", callSite(), err)
	}
	open := func() F { return funcOf[F](b.open()) }
	var original *A // What attaches to a host may stand for something that lives only while it is reachable.
	if b.err != nil || b.needsHost {
		// A snapshot would be of no use outside a task.
		open, original = func() F { return funcOf[F](recordOf(build(arg))) }, &arg
	}
	open = sync.OnceValue(open)
	f := reflect.MakeFunc(t, func(args []reflect.Value) []reflect.Value {
		runtime.KeepAlive(original)
		if t.IsVariadic() {
			return reflect.ValueOf(open()).CallSlice(args)
		}
		return reflect.ValueOf(open()).Call(args)
	}).Interface().(F)

	record := (*byte)(recordOf(f))
	key := weak.Make(record)
	bindings.Store(key, b)
	runtime.AddCleanup(record, bindings.Delete, any(key))
	return f
}

func bindingOf(record unsafe.Pointer) *binding {
	found, _ := bindings.Load(weak.Make((*byte)(record)))
	b, _ := found.(*binding)
	return b
}

// encode takes pointers to Bind's arguments.
func (b *binding) encode(arg, build reflect.Value) (err error) {
	if build.Elem().IsNil() {
		return errors.New("the build function is nil")
	}
	defer catch(&err)
	e := new(encoder)
	w := codec.Walk{State: e}
	buf := appendFunc(e.appendType(nil, build.Type().Elem()), build.UnsafePointer(), w)
	b.encoded = appendValue(buf, arg, w)
	b.needsHost = e.needsHost
	return nil
}

func (b *binding) open() unsafe.Pointer {
	record, _ := build(b.encoded, codec.Walk{State: new(decoder)})
	return record
}

// build decodes a binding, and returns the record of the function that it builds.
func build(buf []byte, w codec.Walk) (record unsafe.Pointer, rest []byte) {
	t, buf := w.State.(*decoder).decodeType(buf, w)
	if t == nil || t.Kind() != reflect.Func {
		panic(codec.ErrDamaged)
	}
	builder, buf := decodeValue(buf, t, w)
	arg, buf := decodeValue(buf, t.In(0), w)
	built := reflect.NewAt(t.Out(0), unsafe.Pointer(&record)).Elem()
	if built.Set(builder.Call([]reflect.Value{arg})[0]); record == nil {
		panic(failure{fmt.Errorf("Bind: %s returned a nil function", runtime.FuncForPC(builder.Pointer()).Name())})
	}
	return record, buf
}
