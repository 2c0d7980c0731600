"""Records a request for access, and has notifier.py announce it and send its sign-in code."""

import argparse
import hashlib
import os
import secrets

import psycopg

import postern


def request_access(db: psycopg.Connection, tenant: str, email: str) -> int:
    code = secrets.token_hex(8)
    with db.transaction():
        # The service keeps a hash. The code itself is only in the event, until that is delivered.
        [(request, expires_at)] = db.execute(
            """INSERT INTO access_requests (tenant, email, code_hash) VALUES (%s, %s, %s)
               RETURNING id, expires_at""",
            (tenant, email, hashlib.sha256(code.encode()).digest()),
        )
        postern.emit(db, "access.requested", {"request": request, "email": email}, tenant=tenant)
        postern.emit(
            db,
            "signin.code",
            {"email": email, "code": code},
            tenant=tenant,
            redact=["/code"],
            expires_at=expires_at,
        )
    return int(request)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tenant")
    parser.add_argument("email")
    args = parser.parse_args()
    with psycopg.connect(os.environ["POSTERN_DATABASE_URL"], autocommit=True) as db:
        print(f"request {request_access(db, args.tenant, args.email)}")
