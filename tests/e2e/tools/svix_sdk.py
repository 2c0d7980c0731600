"""Drives every route of the Svix API with Svix's SDK, whose models check each answer.

svix.test.js runs it, once for each line of the SDK, in an environment of its own.
"""

import base64
import json
import os
import threading
import time
import unittest
import uuid
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import httpx
import svix
from svix import api
from svix.api.message import message_in_raw
from svix.exceptions import HttpError, HTTPValidationError
from svix.webhooks import Webhook, WebhookVerificationError

SERVER_URL = os.environ["SVIX_SERVER_URL"]
TOKEN = os.environ["SVIX_AUTH_TOKEN"]

# 2.x renamed these.
V1 = svix.__version__.startswith("1.")
PUT = "update" if V1 else "upsert"
PUT_HEADERS = "update_headers" if V1 else "set_headers"
TYPES = "filter_types" if V1 else "event_types"
EndpointPut = api.EndpointUpdate if V1 else api.EndpointUpsertIn
EventTypePut = api.EventTypeUpdate if V1 else api.EventTypeUpsertIn

SUCCESS, FAIL = api.MessageStatus.SUCCESS, api.MessageStatus.FAIL


def connect(token):
    return svix.Svix(token, svix.SvixOptions(server_url=SERVER_URL))


client = connect(TOKEN)
attempts = client.message_attempt


def by_hand(method, path):
    """Calls a route for which the SDK has no method."""
    headers = {"authorization": f"Bearer {TOKEN}"}
    return httpx.request(method, f"{SERVER_URL}/api/v1{path}", headers=headers).raise_for_status()


def until(condition):
    deadline = time.monotonic() + 30
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError("the condition never held")
        time.sleep(0.02)
    return result


def ids(page):
    return [item.id for item in page.data]


def new_name():
    return f"n{uuid.uuid4().hex}"


def new_secret():
    return "whsec_" + base64.b64encode(os.urandom(24)).decode()


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["content-length"]))
        headers = {name.lower(): value for name, value in self.headers.items()}
        self.send_response(self.server.status)
        self.server.requests.append(SimpleNamespace(body=body, headers=headers))
        self.send_header("content-length", "6")
        self.end_headers()
        self.wfile.write(b"thanks")

    def log_message(self, *_):
        pass


class Receiver(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/hook"
        self.status = 200
        self.requests = []
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def request(self, number):
        until(lambda: len(self.requests) >= number)
        return self.requests[number - 1]


class Routes(unittest.TestCase):
    def setUp(self):
        self.receiver = Receiver()
        self.addCleanup(self.receiver.server_close)
        self.addCleanup(self.receiver.shutdown)
        self.app = client.application.create(api.ApplicationIn(name="Acme", uid=new_name())).uid

    def endpoint(self, **fields):
        return client.endpoint.create(self.app, api.EndpointIn(url=self.receiver.url, **fields))

    def send(self, options=None, **fields):
        message = api.MessageIn(**{"event_type": "invoice.paid", "payload": {"n": 1}, **fields})
        return client.message.create(self.app, message, options or api.MessageCreateOptions())

    def attempted(self, message, count=1):
        until(lambda: len(attempts.list_by_msg(self.app, message.id).data) >= count)
        return attempts.list_by_msg(self.app, message.id).data

    def refused(self, status, call, *args, **named):
        with self.assertRaises(HTTPValidationError if status == 422 else HttpError) as caught:
            call(*args, **named)
        self.assertEqual(caught.exception.status_code, status)
        return caught.exception

    def test_the_line_under_test(self):
        self.assertEqual(svix.__version__.split(".")[0], os.environ["SVIX_LINE"])

    def test_health(self):
        self.assertIsNone(client.health.get())
        self.assertEqual(by_hand("GET", "/health/ping").status_code, 204)

    def test_applications(self):
        apps = client.application
        wanted = api.ApplicationIn(name="Société", uid=new_name(), metadata={"plan": "gold"})
        made = apps.get_or_create(wanted)
        self.assertRegex(made.id, "^app_")
        self.assertEqual((made.name, made.metadata), ("Société", {"plan": "gold"}))
        self.assertEqual(apps.get_or_create(wanted), made)
        self.assertEqual(apps.get(made.id), made)
        self.assertEqual(apps.get(made.uid), made)
        self.assertEqual(self.refused(409, apps.create, wanted).code, "conflict")

        patched = apps.patch(made.id, api.ApplicationPatch(throttle_rate=7))
        self.assertEqual((patched.name, patched.throttle_rate), ("Société", 7))
        self.assertIsNone(apps.patch(made.id, api.ApplicationPatch(uid=None)).uid)
        put = getattr(apps, PUT)(made.id, api.ApplicationIn(name="Other"))
        self.assertEqual((put.id, put.metadata, put.throttle_rate), (made.id, {}, None))

        walked, page = [], SimpleNamespace(done=False, iterator=None)
        while not page.done:
            page = apps.list(api.ApplicationListOptions(limit=1, iterator=page.iterator))
            walked += ids(page)
        self.assertIn(made.id, walked)
        backwards = apps.list(api.ApplicationListOptions(order=api.Ordering.DESCENDING))
        self.assertEqual(ids(backwards), walked[::-1])

        apps.delete(made.id)
        self.assertEqual(self.refused(404, apps.get, made.id).code, "not_found")

    def test_event_types(self):
        types, name = client.event_type, new_name()
        schemas = {"1": {"type": "object", "examples": [{"n": 1}]}}
        wanted = api.EventTypeIn(name=name, description="Paid", schemas=schemas, group_name="Money")
        made = types.create(wanted)
        self.assertEqual(
            (made.schemas, made.group_name, made.deprecated), (schemas, "Money", False)
        )
        self.assertEqual(types.get(name), made)
        self.assertEqual(self.refused(409, types.create, wanted).code, "event_type_exists")
        self.assertIn(made, types.list(api.EventTypeListOptions(with_content=True)).data)

        patched = types.patch(name, api.EventTypePatch(deprecated=True))
        self.assertEqual((patched.deprecated, patched.schemas), (True, schemas))
        put = getattr(types, PUT)(name, EventTypePut(description="Other"))
        self.assertEqual((put.description, put.deprecated, put.schemas), ("Other", False, None))

        types.delete(name)
        self.assertNotIn(name, [it.name for it in types.list().data])
        listed = types.list(api.EventTypeListOptions(include_archived=True)).data
        self.assertEqual([it.archived for it in listed if it.name == name], [True])
        types.delete(name, api.EventTypeDeleteOptions(expunge=True))
        self.refused(404, types.get, name)

    def test_endpoints(self):
        endpoints, name = client.endpoint, new_name()
        self.assertEqual(endpoints.list(self.app).data, [])
        client.event_type.create(api.EventTypeIn(name=name, description=""))
        made = self.endpoint(uid="main", channels=["web"], metadata={"a": "b"}, **{TYPES: [name]})
        self.assertEqual(list(getattr(made, TYPES)), [name])
        self.assertEqual((list(made.channels), made.metadata), (["web"], {"a": "b"}))
        self.assertEqual(endpoints.get(self.app, "main"), made)
        self.assertEqual(endpoints.list(self.app).data, [made])
        self.refused(409, self.endpoint, uid="main")

        patch = api.EndpointPatch(disabled=True, throttle_rate=3, channels=None)
        patched = endpoints.patch(self.app, made.id, patch)
        self.assertEqual((patched.disabled, patched.throttle_rate), (True, 3))
        self.assertEqual((patched.channels, patched.uid), (None, "main"))
        put = getattr(endpoints, PUT)(self.app, "main", EndpointPut(url=f"{made.url}/2"))
        self.assertEqual((put.id, put.url), (made.id, f"{made.url}/2"))
        self.assertEqual((put.disabled, put.uid, getattr(put, TYPES)), (False, None, None))

        endpoints.delete(self.app, made.id)
        self.refused(404, endpoints.get, self.app, made.id)

    def test_secrets(self):
        old, new = new_secret(), new_secret()
        endpoint = self.endpoint(secret=old)
        self.assertEqual(client.endpoint.get_secret(self.app, endpoint.id).key, old)
        message = self.send(payload={"name": "Zoë"})
        request = self.receiver.request(1)
        Webhook(old).verify(request.body, request.headers)
        self.assertEqual(json.loads(request.body), {"name": "Zoë"})
        self.assertEqual(request.headers["svix-id"], message.id)
        with self.assertRaises(WebhookVerificationError):
            Webhook(new).verify(request.body, request.headers)

        client.endpoint.rotate_secret(self.app, endpoint.id, api.EndpointSecretRotateIn(key=new))
        self.assertEqual(client.endpoint.get_secret(self.app, endpoint.id).key, new)
        self.send()
        request = self.receiver.request(2)
        for secret in old, new:
            Webhook(secret).verify(request.body, request.headers)

    def test_headers(self):
        endpoint = self.endpoint(headers={"x-first": "1"})
        headers = {"authorization": "Bearer hidden", "x-team": "a", "x-old": "b"}
        put = getattr(client.endpoint, PUT_HEADERS)
        put(self.app, endpoint.id, api.EndpointHeadersIn(headers=headers))
        patch = api.EndpointHeadersPatchIn(headers={"x-team": "c"}, delete_headers=["x-old"])
        client.endpoint.patch_headers(self.app, endpoint.id, patch)
        shown = client.endpoint.get_headers(self.app, endpoint.id)
        self.assertEqual(shown.headers, {"x-team": "c"})
        self.assertEqual(list(shown.sensitive), ["authorization"])

        self.send()
        sent = self.receiver.request(1).headers
        self.assertEqual(
            [sent.get(name) for name in ("authorization", "x-team", "x-old", "x-first")],
            ["Bearer hidden", "c", None, None],
        )

    def test_messages(self):
        messages, once = client.message, api.MessageCreateOptions(idempotency_key=new_name())
        first = self.send(once, event_id="first", channels=["web"])
        self.assertEqual(self.send(once, event_id="first", channels=["web"]).id, first.id)
        self.refused(409, self.send, event_id="first")
        second = self.send(event_type="user.joined")

        content = api.MessageGetOptions(with_content=True)
        found = messages.get(self.app, "first", content)
        self.assertEqual((found.id, found.payload), (first.id, {"n": 1}))
        self.assertEqual(found.timestamp, first.timestamp)

        def listed(**options):
            return ids(messages.list(self.app, api.MessageListOptions(**options)))

        self.assertEqual(listed(), [second.id, first.id])
        self.assertEqual(listed(channel="web"), [first.id])
        self.assertEqual(listed(event_types=["user.joined", "user.left"]), [second.id])
        self.assertEqual(listed(before=second.timestamp), [first.id])
        self.refused(400, listed, before=second.timestamp.replace(tzinfo=None))
        self.assertEqual(listed(after=second.timestamp + timedelta(seconds=1)), [])

        messages.expunge_content(self.app, first.id)
        self.assertEqual(messages.get(self.app, first.id, content).payload, {"expired": True})

    def test_a_message_makes_its_application(self):
        self.app = new_name()
        self.refused(404, self.send)
        self.send(application=api.ApplicationIn(name="Inline", uid=self.app))
        self.assertEqual(client.application.get(self.app).name, "Inline")

    def test_a_raw_payload(self):
        secret = new_secret()
        self.endpoint(secret=secret)
        client.message.create(self.app, message_in_raw("invoice.paid", '{"total":  1.10}'))
        request = self.receiver.request(1)
        self.assertEqual(request.body, b'{"total":  1.10}')
        Webhook(secret).verify(request.body, request.headers)

    def test_attempts(self):
        endpoint, message = self.endpoint(), self.send()
        [attempt] = self.attempted(message)
        self.assertEqual((attempt.msg_id, attempt.endpoint_id), (message.id, endpoint.id))
        self.assertEqual((attempt.status, attempt.response_status_code), (SUCCESS, 200))
        self.assertEqual(attempt.url, self.receiver.url)
        self.assertEqual(attempts.get(self.app, message.id, attempt.id).response, "thanks")

        options = api.MessageAttemptListByEndpointOptions(with_msg=True, status=SUCCESS)
        [listed] = attempts.list_by_endpoint(self.app, endpoint.id, options).data
        self.assertEqual((listed.id, listed.msg.id), (attempt.id, message.id))
        for path in "attempt", f"endpoint/{endpoint.id}/attempt":
            page = by_hand("GET", f"/app/{self.app}/msg/{message.id}/{path}").json()
            self.assertEqual(ids(api.ListResponseMessageAttemptOut(**page)), [attempt.id])

        [sent] = attempts.list_attempted_messages(self.app, endpoint.id).data
        self.assertEqual((sent.id, sent.status), (message.id, SUCCESS))
        [destination] = attempts.list_attempted_destinations(self.app, message.id).data
        self.assertEqual((destination.id, destination.status), (endpoint.id, SUCCESS))
        stats = client.endpoint.get_stats(self.app, endpoint.id)
        self.assertEqual((stats.success, stats.pending, stats.sending, stats.fail), (1, 0, 0, 0))

        attempts.expunge_content(self.app, message.id, attempt.id)
        self.assertNotIn("thanks", attempts.get(self.app, message.id, attempt.id).response)

    def test_resend(self):
        endpoint, message = self.endpoint(), self.send()
        self.attempted(message)
        attempts.resend(self.app, message.id, endpoint.id)
        self.assertEqual(self.receiver.request(2).headers["svix-id"], message.id)
        self.assertEqual([it.status for it in self.attempted(message, 2)], [SUCCESS, SUCCESS])

    def test_recover(self):
        self.receiver.status = 500
        endpoint, message = self.endpoint(), self.send()
        failed = self.attempted(message)[-1]
        self.assertEqual((failed.status, failed.response_status_code), (FAIL, 500))
        self.receiver.status = 200
        span = api.RecoverIn(since=datetime.now(UTC) - timedelta(hours=1))
        task = client.endpoint.recover(self.app, endpoint.id, span)
        self.assertEqual(task.task.value, "endpoint.recover")
        until(lambda: self.attempted(message)[0].status == SUCCESS)

    def test_an_example(self):
        name, secret = new_name(), new_secret()
        schemas = {"1": {"examples": [{"n": 7}]}}
        client.event_type.create(api.EventTypeIn(name=name, description="", schemas=schemas))
        endpoint = self.endpoint(secret=secret)
        example = api.EventExampleIn(event_type=name)
        message = client.endpoint.send_example(self.app, endpoint.id, example)
        self.assertEqual(message.event_type, name)
        request = self.receiver.request(1)
        Webhook(secret).verify(request.body, request.headers)
        self.assertEqual(json.loads(request.body), {"n": 7})

    def test_the_portal(self):
        endpoint = self.endpoint()
        access = client.authentication.app_portal_access(self.app, api.AppPortalAccessIn())
        self.assertIn(access.token, access.url)
        portal = connect(access.token)
        self.assertEqual(ids(portal.endpoint.list(self.app)), [endpoint.id])
        self.refused(403, portal.application.list)

        def logged_out():
            try:
                portal.endpoint.list(self.app)
            except HttpError as error:
                return error.status_code == 401

        portal.authentication.logout()
        until(logged_out)

    def test_the_dashboard(self):
        if V1:
            token = client.authentication.dashboard_access(self.app).token
        else:
            token = by_hand("POST", f"/auth/dashboard-access/{self.app}").json()["token"]
        self.assertEqual(connect(token).endpoint.list(self.app).data, [])

    def test_errors(self):
        error = self.refused(401, connect("wrong").application.list)
        self.assertEqual(error.code, "authentication_failed")
        error = self.refused(422, self.send, tags=["a"])
        self.assertEqual(error.detail[0].loc, ["body", "tags"])
        error = self.refused(404, client.message.expunge_all_contents, self.app)
        self.assertEqual(error.code, "not_found")


if __name__ == "__main__":
    unittest.main(warnings="ignore")
