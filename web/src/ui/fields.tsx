import { use, useId, useState, type ComponentProps, type ReactNode } from "react";
import { formatAmount, formatMoney, parseAmount, type Asset } from "../money";
import { ProblemContext } from "./Form";

interface FieldProps extends ComponentProps<"input"> {
  name: string;
  label: string;
  hint?: ReactNode;
  problem?: string;
}

/** A labelled input. Beneath it stands its hint or, when the gateway refused it, the reason. */
export function Field({ label, hint, problem, ...input }: FieldProps) {
  const id = useId();
  const refusal = use(ProblemContext);
  if (refusal?.field === input.name) problem = refusal.text;

  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      <input id={id} autoComplete="off" aria-invalid={!!problem} aria-describedby={`${id}-note`} {...input} />
      <small id={`${id}-note`} className={problem && "problem"} aria-live="polite">
        {problem ?? hint}
      </small>
    </div>
  );
}

interface AmountFieldProps {
  asset: Asset;
  name?: string;
  label?: string;
  initial?: string | null;
  /** What leaving it empty means. Left out, it must be filled in. */
  placeholder?: string;
}

/** Takes an amount in the viewer's locale, shows how it was understood, and gives the form the API's exact string. */
export function AmountField({ asset, name = "amount", label = "Amount", initial, placeholder }: AmountFieldProps) {
  const [typed, setTyped] = useState(initial ? formatAmount(initial, asset.scale) : "");
  const [editing, setEditing] = useState(false); // "15.0" is wrong, but it is also on the way to "15.000".
  const { amount, problem } = typed ? parseAmount(typed, asset.scale) : {};

  return (
    <>
      {/* First, because a form reads the first input of a name. */}
      <input type="hidden" name={name} value={amount ?? ""} />
      <Field
        name={name}
        label={label}
        inputMode="decimal"
        required={!placeholder}
        placeholder={placeholder}
        value={typed}
        onChange={(event) => setTyped(event.target.value)}
        onFocus={() => setEditing(true)}
        onBlur={() => setEditing(false)}
        ref={(input) => input?.setCustomValidity(problem ?? "")}
        hint={amount ? <b className="understood">{formatMoney(amount, asset)}</b> : problem}
        problem={editing ? undefined : problem}
      />
    </>
  );
}

export function Choice({ label, ...select }: ComponentProps<"select"> & { label: string }) {
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      <select id={id} {...select} />
    </div>
  );
}

export function Tick({ label, ...input }: ComponentProps<"input"> & { label: string }) {
  return (
    <label className="tick">
      <input type="checkbox" {...input} /> {label}
    </label>
  );
}
