import { useEffect, useRef } from "preact/hooks";
import { useLocation } from "wouter-preact";

import { text } from "../lib/form";
import { withParams } from "../lib/params";
import { refreshSearch } from "./search";

export function SearchBox() {
  const [, navigate] = useLocation();
  const input = useRef<HTMLInputElement>(null);
  useEffect(() => {
    const onKey = (event: KeyboardEvent) => {
      const typing = (event.target as Element).closest("input, textarea, select, dialog");
      if (event.key !== "/" || typing || event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      input.current?.focus();
    };
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, []);
  return (
    <form
      class="jump"
      onSubmit={(event) => {
        event.preventDefault();
        navigate(withParams("/search", { q: text(new FormData(event.currentTarget), "q") }));
        refreshSearch();
        event.currentTarget.reset();
      }}
    >
      <input
        ref={input}
        name="q"
        aria-label="Search"
        aria-keyshortcuts="/"
        placeholder="Search"
        title="An id, a key, a tenant or a piece of a payload"
        autocomplete="off"
        autocapitalize="off"
        spellcheck={false}
        required
      />
      <kbd>/</kbd>
    </form>
  );
}
