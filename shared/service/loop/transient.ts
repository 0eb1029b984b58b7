import { isTransient } from '../../store/errors.js'

/** Gives a fault that another read will mend in place of the result. Any other is thrown. */
export const orTransient = <T>(work: Promise<T>): Promise<T | Error> =>
  work.catch((error) => (isTransient(error) ? error : Promise.reject(error)))
