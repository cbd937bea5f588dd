/** Classifies PowerShell's own commands by their names. */

/** Matches the cmdlets that only read, print, or manage the shell and its processes. */
export const LOOK_UP_CMDLET =
  /^(?:(?:get|select|write|convertto|convertfrom)-[a-z]+|[a-z]+-(?:object|location)|format-(?:list|table|wide|hex)|out-(?:null|string|host|default)|(?:test|resolve|split|join)-path|start-sleep|(?:stop|wait)-process|set-strictmode)$/i;

/** Matches a cmdlet with one of the common verbs, or a script. Their parameters ignore case. */
export const TAKES_PARAMETERS =
  /^(?:add|clear|copy|disable|enable|get|import|install|invoke|move|new|publish|remove|rename|reset|restart|set|start|stop|uninstall|update)-[a-z]+$|\.ps1$/i;
