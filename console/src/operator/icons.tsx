const PATHS = {
  overview: "M3 12h4l3-7 4 14 3-7h4",
  endpoints: "M21 12a9 9 0 1 1-18 0 9 9 0 0 1 18 0zm-6 0a3 3 0 1 1-6 0 3 3 0 0 1 6 0z",
  events: "M13 3 5 14h6l-1 7 9-11h-7z",
  deliveries: "M21 3 3 10l7 4 4 7zM10 14l5-5",
  deadLetters: "M3 6h18v13H3zM3 7l9 7 9-7",
  types: "M4 4h8l9 9-8 8-9-9zM8.5 8.5h.01",
  tenants:
    "M13 8a4 4 0 1 1-8 0 4 4 0 0 1 8 0zM2 21a7 6 0 0 1 14 0M17 4.5a4 4 0 0 1 0 7M19 16a7 6 0 0 1 3 5",
  channels: "M10 3 8 21M16 3l-2 18M4 9h17M3 15h17",
  sources: "M20 6c0 4-16 4-16 0s16-4 16 0v12c0 4-16 4-16 0V6M4 12c0 4 16 4 16 0",
  audit: "M12 3 4 6v6c0 5 4 8 8 9 4-1 8-4 8-9V6zM9 12l2 2 4-4",
  keys: "M12 16a4 4 0 1 1-8 0 4 4 0 0 1 8 0zM11 13l9-9M16 8l3 3",
};

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }) {
  return (
    <svg class="icon" viewBox="0 0 24 24" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}

export function Brand() {
  return (
    <span class="brand">
      <svg viewBox="0 0 32 32" aria-hidden="true">
        <rect width="32" height="32" rx="8" fill="#3d55d8" />
        <path d="M10 25V14a6 6 0 0 1 12 0v11z" fill="#fff" />
        <circle cx="18.5" cy="18" r="1.3" fill="#3d55d8" />
      </svg>
      Postern
    </span>
  );
}
