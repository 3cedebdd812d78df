import { ApiError, must, type Answer } from '../../api/client';

/** Returns the id of the run that a request has begun. A lost reply is no sign that it has not. */
export async function begun(request: Promise<{ data?: unknown; error?: unknown; response: Response }>, place: string = 'Live'): Promise<string> {
  try {
    const answer = (await must(request)) as Answer;
    if (answer.run_id) return answer.run_id;
  } catch (error) {
    if (error instanceof ApiError && error.answer) throw error;
  }
  throw new Error(`No answer came, so the agent may have started. Look at the runs under ${place} before you try again.`);
}
