package virga

import (
	"context"

	"github.com/virga/virga/internal/library"
	pb "github.com/virga/virga/sparkpb"
)

func init() {
	library.Open = func(frame any) (any, *pb.Relation, error) {
		d := frame.(DataFrame)
		return d.session, d.relation, d.derive().err
	}
	library.Frame = func(session any, relation *pb.Relation, err error) any {
		return session.(*Session).frame(relation, err)
	}
	library.Execute = func(ctx context.Context, session any, plan *pb.Plan, respond func(*pb.ExecutePlanResponse) error) error {
		return session.(*Session).execute(ctx, plan, respond)
	}
}
