package main

import (
	"context"
	"database/sql"
	"fmt"
	"net/url"

	_ "github.com/go-sql-driver/mysql"
	"github.com/jackc/pgx/v5"
	_ "github.com/jackc/pgx/v5/stdlib"
	_ "github.com/lib/pq"

	"postern.example/sdk/postern"
	"postern.example/sdk/posternpgx"
	"postern.example/sdk/posterntest"
)

type step struct {
	Emit    *event
	Emitted bool
}

// A transaction is any library's.
type transaction struct {
	tx            any
	emit          func(postern.Event) (string, error)
	commit, close func() error
}

func transact() (outcomes []outcome) {
	given := input[struct {
		Library, URL, Schema string
		Transactions         []struct {
			Steps  []step
			Commit bool
		}
	}]()
	ctx := context.Background()
	for _, one := range given.Transactions {
		t := begin(ctx, given.Library, given.URL)
		results, err := t.take(ctx, one.Steps, given.Schema)
		if err == nil && one.Commit {
			err = t.commit()
		}
		t.close()
		outcomes = append(outcomes, outcomeOf(results, err))
	}
	return outcomes
}

func (t transaction) take(ctx context.Context, steps []step, schema string) (results []any, err error) {
	for _, step := range steps {
		var result any
		switch {
		case step.Emit != nil:
			step.Emit.Schema = schema
			result, err = t.emit(step.Emit.native())
		case step.Emitted:
			result, err = posterntest.Schema(schema).Emitted(ctx, t.tx)
		default:
			err = posterntest.Schema(schema).Reset(ctx, t.tx)
		}
		if err != nil {
			return nil, err
		}
		results = append(results, result)
	}
	return results, nil
}

func begin(ctx context.Context, library, address string) transaction {
	if library == "pgx" {
		conn := must(pgx.Connect(ctx, address))
		tx := must(conn.Begin(ctx))
		return transaction{
			tx:     tx,
			emit:   func(event postern.Event) (string, error) { return posternpgx.Emit(ctx, tx, event) },
			commit: func() error { return tx.Commit(ctx) },
			close:  func() error { return conn.Close(ctx) },
		}
	}

	driver, emit := "pgx", postern.Emit
	switch parts := must(url.Parse(address)); library {
	case "sql-pq":
		parts.RawQuery = "sslmode=disable"
		driver, address = "postgres", parts.String()
	case "mysql":
		driver, address, emit = "mysql", fmt.Sprintf("%s@tcp(%s)%s", parts.User, parts.Host, parts.Path), postern.EmitMySQL
	}
	tx := must(must(sql.Open(driver, address)).BeginTx(ctx, nil))
	return transaction{
		tx:     tx,
		emit:   func(event postern.Event) (string, error) { return emit(ctx, tx, event) },
		commit: tx.Commit,
		close:  tx.Rollback,
	}
}
