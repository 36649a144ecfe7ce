package connect

import (
	"github.com/google/uuid"

	"github.com/virga/virga/internal/engine"
	"github.com/virga/virga/internal/sql/ast"
	"github.com/virga/virga/internal/sql/parser"
	"github.com/virga/virga/internal/sql/translate"
	pb "github.com/virga/virga/sparkpb"
)

func levelOf(l *pb.StorageLevel) engine.StorageLevel {
	if l == nil {
		return engine.DefaultLevel
	}
	return engine.StorageLevel{Disk: l.UseDisk, Memory: l.UseMemory, OffHeap: l.UseOffHeap, Deserialized: l.Deserialized, Replication: int(l.Replication)}
}

func (c call) withRelation(r *pb.Relation, use func(ast.Relation) error) error {
	relation, err := translate.Relation(c, r)
	if err != nil {
		return err
	}
	return use(relation)
}

func (c call) analyzeCache(r *pb.AnalyzePlanRequest, out *pb.AnalyzePlanResponse) error {
	switch kind := r.Analyze.(type) {
	case *pb.AnalyzePlanRequest_Persist_:
		out.Result = &pb.AnalyzePlanResponse_Persist_{Persist: &pb.AnalyzePlanResponse_Persist{}}
		return c.withRelation(kind.Persist.Relation, func(r ast.Relation) error { return c.Persist(c.ctx, r, levelOf(kind.Persist.StorageLevel)) })
	case *pb.AnalyzePlanRequest_Unpersist_:
		out.Result = &pb.AnalyzePlanResponse_Unpersist_{Unpersist: &pb.AnalyzePlanResponse_Unpersist{}}
		return c.withRelation(kind.Unpersist.Relation, func(r ast.Relation) error { return c.Unpersist(c.ctx, r) })
	case *pb.AnalyzePlanRequest_GetStorageLevel_:
		return c.withRelation(kind.GetStorageLevel.Relation, func(r ast.Relation) error {
			l, err := c.LevelOf(c.ctx, r)
			level := &pb.StorageLevel{UseDisk: l.Disk, UseMemory: l.Memory, UseOffHeap: l.OffHeap, Deserialized: l.Deserialized, Replication: int32(max(l.Replication, 1))}
			out.Result = &pb.AnalyzePlanResponse_GetStorageLevel_{GetStorageLevel: &pb.AnalyzePlanResponse_GetStorageLevel{StorageLevel: level}}
			return err
		})
	}
	return translate.Unsupported(r)
}

func (c call) catalogCache(operation *pb.Catalog) (ast.Relation, error) {
	answer := translate.Table(nil)
	withTable := func(text string, use func(ast.Relation) error) (ast.Relation, error) {
		name, err := parser.Name(text)
		if err == nil {
			err = use(&ast.Table{Name: name.Parts})
		}
		return answer, err
	}
	switch kind := operation.CatType.(type) {
	case *pb.Catalog_CacheTable:
		return withTable(kind.CacheTable.TableName, func(r ast.Relation) error { return c.Persist(c.ctx, r, levelOf(kind.CacheTable.StorageLevel)) })
	case *pb.Catalog_UncacheTable:
		return withTable(kind.UncacheTable.TableName, func(r ast.Relation) error { return c.Unpersist(c.ctx, r) })
	case *pb.Catalog_IsCached:
		return withTable(kind.IsCached.TableName, func(r ast.Relation) error {
			level, err := c.LevelOf(c.ctx, r)
			answer = valueOf(level != engine.StorageLevel{})
			return err
		})
	case *pb.Catalog_ClearCache:
		return answer, c.Unpersist(c.ctx, nil)
	}
	return nil, translate.Unsupported(operation)
}

func (c call) checkpoint(command *pb.CheckpointCommand, respond Responder) error {
	level := levelOf(command.StorageLevel)
	if !command.Local { // Stored rows survive the loss of workers, so no shared folder is needed.
		level = engine.StorageLevel{Disk: true, Replication: 1}
	}
	return c.withRelation(command.Relation, func(r ast.Relation) error {
		rows, err := c.Checkpoint(c.ctx, r, level)
		if err != nil {
			return err
		}
		return respond(&pb.ExecutePlanResponse{ResponseType: &pb.ExecutePlanResponse_CheckpointCommandResult{
			CheckpointCommandResult: &pb.CheckpointCommandResult{Relation: &pb.CachedRemoteRelation{RelationId: c.Remember(rows)}},
		}})
	})
}

// Remember returns an id by which plans can read some rows, until Forget is called.
func (s *Session) Remember(rows ast.Relation) (id string) {
	id = uuid.NewString()
	s.checkpoints.Store(id, rows)
	return id
}

// Forget undoes Remember. Views and queries that read the rows still can.
func (s *Session) Forget(id string) { s.checkpoints.Delete(id) }

// Checkpointed implements translate.Session.
func (s *Session) Checkpointed(id string) (ast.Relation, error) {
	if rows, ok := s.checkpoints.Load(id); ok {
		return rows.(ast.Relation), nil
	}
	return nil, translate.InvalidPlan.New("The session has no checkpoint %.40q.", id)
}
