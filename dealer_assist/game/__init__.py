from dealer_assist.game._errors import DealerAssistError
