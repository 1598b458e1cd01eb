const SECRET =
  /-----BEGIN [A-Z ]{0,20}PRIVATE KEY|\b(?:sk-[\w-]{20}|gh[pousr]_\w{20}|github_pat_\w{20}|AKIA[A-Z0-9]{16}|xox[abprs]-[\w-]{10}|AIza[\w-]{35})/;

/** Whether a key, token or private key stands anywhere in the text, pasted parts included. */
export const holdsSecret = (text: string): boolean => SECRET.test(text);
