import { Fragment, type VNode } from "preact";
import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";

import { describe } from "../lib/errors";
import { refreshAll } from "../lib/query";
import { mayHaveWorked } from "../lib/repeats";
import { session } from "../lib/session";
import { Store, useStore } from "../lib/store";
import { toast, useOneAtATime } from "./action";
import { Copyable } from "./code";
import { Notice, type Parent } from "./parts";

// It lives outside the page, so that a refresh cannot take it away from someone who is typing.
const current = new Store<{ id: number; dialog?: VNode }>({ id: 0 });

/** Shows a Dialog in place of any other. */
export function openDialog(dialog?: VNode): void {
  current.set({ id: current.value.id + 1, dialog });
}

export function closeDialog(): void {
  openDialog(undefined);
}

addEventListener("popstate", closeDialog);
session.subscribe(closeDialog);

export function DialogOutlet() {
  const { id, dialog } = useStore(current);
  return <Fragment key={id}>{dialog}</Fragment>;
}

interface DialogProps extends Parent {
  title: string;
  /** It has room for code. */
  wide?: boolean;
  /** Escape does not close it. */
  locked?: boolean;
}

export function Dialog({ title, wide, locked, children }: DialogProps) {
  const element = useRef<HTMLDialogElement>(null);
  const id = useId();
  useLayoutEffect(() => {
    const dialog = element.current;
    dialog?.showModal();
    // Closing it before it goes returns the focus to what opened it.
    return () => dialog?.close();
  }, []);
  return (
    <dialog
      ref={element}
      class={wide ? "wide" : undefined}
      aria-labelledby={id}
      onCancel={(event) => (locked ? event.preventDefault() : closeDialog())}
      // A browser lets a page refuse only the first Escape.
      onClose={() => locked && element.current?.showModal()}
    >
      <h2 id={id}>{title}</h2>
      {children}
    </dialog>
  );
}

interface FormDialogProps extends Omit<DialogProps, "locked"> {
  /** The label of the button that submits it. */
  verb: string;
  dangerous?: boolean;
  /** May give a dialog to show next. If it throws, the form stays and shows why. */
  submit: (form: FormData) => Promise<VNode | void>;
}

/** It cannot be cancelled while its call is out, since the call would take effect all the same. */
export function FormDialog({ verb, dangerous, submit, children, ...dialog }: FormDialogProps) {
  const [busy, start] = useOneAtATime();
  const [failure, setFailure] = useState<{ error: unknown }>();
  const send = async (form: HTMLFormElement) => {
    setFailure(undefined);
    try {
      const next = await submit(new FormData(form));
      // The browser's Back button may have closed this dialog, and another may be open now.
      if (next || form.isConnected) openDialog(next ?? undefined);
    } catch (error) {
      if (form.isConnected) setFailure({ error });
      else toast(describe(error), true);
    }
    refreshAll();
  };
  return (
    <Dialog {...dialog} locked={busy}>
      <form
        autocomplete="off"
        onSubmit={(event) => {
          event.preventDefault();
          const form = event.currentTarget;
          start(() => send(form));
        }}
      >
        <div class="fields">{children}</div>
        <footer>
          {failure && <Notice tone="bad">{describe(failure.error)}</Notice>}
          {busy && (
            <p class="waiting" role="status">
              Waiting for the server. It is too late to cancel.
            </p>
          )}
          <button type="button" disabled={busy} onClick={closeDialog}>
            {mayHaveWorked(failure?.error) ? "Close" : "Cancel"}
          </button>
          <button class={dangerous ? "primary danger" : "primary"} data-once aria-disabled={busy}>
            {verb}
          </button>
        </footer>
      </form>
    </Dialog>
  );
}

/** Shows a value that the server will not give again. */
export function SecretDialog(props: Parent & { title: string; what: string; value: string }) {
  return (
    <Dialog title={props.title} locked>
      <div class="fields">
        <p>{props.children}</p>
        <div class="secret">
          <Copyable value={props.value} what={props.what} />
        </div>
        <p class="muted">Copy it now. It will not be shown again.</p>
      </div>
      <footer>
        <button class="primary" onClick={closeDialog}>
          Done
        </button>
      </footer>
    </Dialog>
  );
}
