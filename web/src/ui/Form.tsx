import { createContext, useRef, useState, type MouseEvent, type ReactNode, type SubmitEvent } from "react";
import { useClient, type AnyVariables, type DocumentInput } from "urql";
import { explainFailure } from "../api/client";
import { intentSlot, newIdempotencyKey, type Intent } from "../api/intent";
import { refresh } from "../api/live";
import { explainRefusal, fieldsAtFault, type Refusal } from "../api/refusal";
import { useViewer } from "../api/viewer";
import type { Asset } from "../money";

/** Reads a field by name. A field that is empty, unticked or absent reads as "". */
export type Values = (name: string) => string;

interface Problem {
  text: string;
  /** Left out, the problem belongs to the whole form. */
  field?: string;
}

export const ProblemContext = createContext<Problem | null>(null);

interface Props<Payload, Variables extends AnyVariables> {
  /** A mutation whose one field is aliased as `result`. */
  mutation: DocumentInput<{ result: Payload }, Variables>;
  variables: (value: Values, idempotencyKey: string) => NoInfer<Variables>;
  /** Names the form where its mutation takes an idempotency key, so that its intent is kept until it is answered. */
  intent?: string;
  summary?: (value: Values) => string;
  asset?: Asset;
  button: string;
  /** Asked first, where there is no way back. */
  question?: string;
  /** Said on success, before the summary: "Sent". */
  done?: string;
  onDone?: (payload: Payload) => void;
  /** The fields. With none, the form is a lone button. */
  children?: ReactNode;
}

/** Runs a mutation, which ends in one of three ways: done, refused, or with no definite answer. */
export function Form<Payload extends { error: Refusal | null }, Variables extends AnyVariables>(
  props: Props<Payload, Variables>,
) {
  const client = useClient();
  const viewer = useViewer();
  const slot = props.intent ? intentSlot<Variables>(viewer, props.intent) : undefined;
  const [unanswered, setUnanswered] = useState(() => slot?.read());
  const [problem, setProblem] = useState<Problem | null>(null);
  const [success, setSuccess] = useState("");
  const [round, setRound] = useState(0);
  const [busy, setBusy] = useState(false);
  const sending = useRef(false); // `busy` changes only at the next render, too late to stop a second submit.

  async function submit(event: SubmitEvent<HTMLFormElement>) {
    event.preventDefault();
    if (sending.current || (props.question && !confirm(props.question))) return;
    const fromAnotherTab = !unanswered && slot?.read();
    if (fromAnotherTab) return setUnanswered(fromAnotherTab);

    const form = event.currentTarget;
    const intent = unanswered ?? newIntent(form);
    slot?.keep(intent);
    setProblem(null);
    setSuccess("");

    setBusy((sending.current = true));
    const { data, error } = await client.mutation(props.mutation, intent.variables);
    setBusy((sending.current = false));
    refresh();

    if (!data) {
      if (slot) setUnanswered(intent);
      return setProblem({ text: explainFailure(error) });
    }
    forget(intent);
    if (data.result.error) return showRefusal(form, data.result.error);
    if (props.done) setSuccess(`${props.done} ${intent.summary}`);
    if (slot) setRound(round + 1); // Empties the fields, so that another click cannot become another payment.
    props.onDone?.(data.result);
  }

  function newIntent(form: HTMLFormElement): Intent<Variables> {
    const fields = new FormData(form);
    const value = (name: string) => ((fields.get(name) as string | null) ?? "").trim();
    return { variables: props.variables(value, newIdempotencyKey()), summary: props.summary?.(value) ?? "" };
  }

  function showRefusal(form: HTMLFormElement, refusal: Refusal) {
    const field = fieldsAtFault(refusal).find((name) => form.elements.namedItem(name));
    setProblem({ text: explainRefusal(refusal, props.asset), field });
  }

  function forget(intent: Intent<Variables>) {
    slot?.clear(intent);
    setUnanswered(null);
    setProblem(null);
  }

  return (
    <form
      className={props.children ? "form" : "lone"}
      onSubmit={(e) => void submit(e)}
      onInput={() => setProblem(null)}
    >
      <fieldset key={round} disabled={!!unanswered} hidden={!!unanswered || !props.children}>
        <ProblemContext value={problem}>{props.children}</ProblemContext>
      </fieldset>
      {unanswered && (
        <p className="notice warn" role="alert">
          <b>Not confirmed{unanswered.summary && `: ${unanswered.summary}`}</b>
          It may have gone through. Trying again is safe, because it cannot happen twice.
        </p>
      )}
      {problem && !problem.field && (
        <p className="problem" role="alert">
          {problem.text}
        </p>
      )}
      <button className={props.children ? "primary" : undefined} aria-busy={busy} onClick={ignoreSecondClick}>
        {unanswered ? "Try again" : props.button}
      </button>
      {unanswered && (
        <button type="button" disabled={busy} onClick={() => confirm(FORGET_WARNING) && forget(unanswered)}>
          Forget it
        </button>
      )}
      <output>{success}</output>
    </form>
  );
}

/** An answer can come between the clicks of a double click, and by then "Freeze" has become "Unfreeze". */
function ignoreSecondClick(event: MouseEvent) {
  if (event.detail > 1) event.preventDefault();
}

const FORGET_WARNING = "Forgetting does not cancel it. Check whether it went through before you ask for it again.";
